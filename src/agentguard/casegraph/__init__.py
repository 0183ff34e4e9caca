"""A case as a typed graph: what is known, what is meant to happen, and how far that has got.

projection.project(Sources) -> Graph                   `Graph.frontier` says what may start
admission.admit(Sources, entries) -> None              raises unless they may be appended
admission.step_to_approve(Sources, name) -> NodeEntry  raises unless a person may be asked about it
lint.lint(Sources) -> list[Problem]                    and `lint.fails(problems, strict=...)`
export.export(Graph, Format) -> Export                 `content` in bytes, and its `receipt`
incident.read_incident(Path) -> Incident               unredacted `entries`, and `warnings`
"""
