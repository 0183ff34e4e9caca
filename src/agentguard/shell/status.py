"""What the exit status of a script says about its parts."""

from agentguard.shell import syntax


def whose_status_matters(script: syntax.Script) -> tuple[list[bool], list[bool]]:
    """For each pipeline, whether status 0 at the end proves that it ran and passed; and so under `set -e`."""
    plain, errexit = [], []
    proves = True  # of the pipeline after this one
    for index in reversed(range(len(script))):
        pipeline = script[index]
        last = index == len(script) - 1
        if pipeline.then == "||":
            proves = not last and _fails(script[index + 1])
        elif pipeline.then != "&&":
            proves = pipeline.then == ";" and (last or _passes_status_on(script[index + 1]))
        runs = not pipeline.negated and (index == 0 or script[index - 1].then != "||")
        plain.append(proves and runs)
        errexit.append(pipeline.then == ";" and runs)
    return plain[::-1], errexit[::-1]


def succeeds(pipeline: syntax.Pipeline) -> bool:
    """Whether it is taken to, as what only sets up the shell is."""
    command = pipeline.stages[-1].command
    if pipeline.negated or not isinstance(command, syntax.Simple):
        return False
    parts = (part for each in command.assignments for word in each.words for part in word)
    if not command.words:
        return not any(isinstance(part, syntax.Substitution) for part in parts)
    return _literal(pipeline)[:1] in (["cd"], ["export"], ["set"])


def _literal(pipeline: syntax.Pipeline) -> list[str]:
    command = pipeline.stages[-1].command
    if isinstance(command, syntax.Group) and command.body and not command.subshell:
        return _literal(command.body[-1])
    parts = [part for word in command.words for part in word] if isinstance(command, syntax.Simple) else []
    return [part.text if isinstance(part, syntax.Text) else "$" + getattr(part, "name", "") for part in parts]


def _fails(pipeline: syntax.Pipeline) -> bool:
    words = _literal(pipeline)
    return words[:1] == ["exit"] and words[1:] != ["0"]


def _passes_status_on(pipeline: syntax.Pipeline) -> bool:
    return isinstance(pipeline.stages[-1].command, syntax.Simple) and _literal(pipeline) in (
        ["exit"],
        ["exit", "$?"],
    )
