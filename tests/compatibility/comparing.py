"""What a change to a JSON Schema breaks. Commands and Python's signatures are written as schemas too.

What is given to AgentGuard may accept more, and never less. What it gives may hold more fields, kinds of
object and words of an enum, and never another type where one was promised.
"""

TAKEN, GIVEN = "taken", "given"
_FLOORS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_CEILINGS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_NARROWING = ("pattern", "format", "uniqueItems", "propertyNames")
_FIXED = ("default", "position", "x-kubernetes-list-type", "x-kubernetes-list-map-keys")
_RULES = "x-kubernetes-validations"


def breaks(old, new, way, roots=None):
    """`roots` are the two documents that `$ref` points into, if not the schemas themselves."""
    return sorted(set(_Comparison(way, *(roots or (old, new))).of(old, new)))


class _Comparison:
    def __init__(self, way, old_root, new_root):
        self._way, self._old_root, self._new_root = way, old_root, new_root
        self._known = {}

    def of(self, old, new):
        key = id(old), id(new)
        if key not in self._known:
            self._known[key] = []  # a schema may contain itself
            self._known[key] = list(self._unions(old, new))
        return self._known[key]

    def _unions(self, old, new):
        if self._way == TAKEN:
            yield from (
                f": its {word} changed" for word in _FIXED if word in old and old[word] != new.get(word)
            )
        before, after = _variants(old, self._old_root), _variants(new, self._new_root)
        for was in before:
            heirs = [list(self._plain(was, now)) for now in after if self._follows(was, now)]
            yield from min(heirs, key=len, default=[f": is no longer {was.get('type', 'anything')}"])
        if self._way == GIVEN:
            for now in after:
                if not any(self._follows(was, now) for was in before):
                    yield f": may now be {now.get('type', 'anything')}"

    def _follows(self, was, now):
        narrow, wide = (was, now) if self._way == TAKEN else (now, was)
        kinds = narrow.get("type"), wide.get("type")
        return kinds[1] in (None, kinds[0]) or kinds == ("integer", "number")

    def _plain(self, old, new):
        if _words(new) and _words(old):
            yield from (f": {word!r} is gone" for word in _words(old) if word not in _words(new))
        for name, field in old.get("properties", {}).items():
            heir = new.get("properties", {}).get(name)
            yield from (
                f".{name}{each}" for each in ([": is gone"] if heir is None else self.of(field, heir))
            )
        for word in ("items", "additionalProperties"):
            if isinstance(old.get(word), dict) and isinstance(new.get(word), dict):
                yield from (f"[]{each}" for each in self.of(old[word], new[word]))
        was, now = set(old.get("required", ())), set(new.get("required", ()))
        if self._way == TAKEN:
            yield from (f".{name}: is now required" for name in now - was)
            yield from _narrowings(old, new)
        else:
            yield from (
                f".{name}: may now be missing" for name in (was - now) & set(new.get("properties", ()))
            )


def _narrowings(old, new):
    for word, tighter in [*((each, max) for each in _FLOORS), *((each, min) for each in _CEILINGS)]:
        if word in new and (word not in old or tighter(old[word], new[word]) != old[word]):
            yield f": its {word} is tighter"
    yield from (f": its {word} changed" for word in _NARROWING if word in new and new[word] != old.get(word))
    if _words(new) and not _words(old):
        yield ": takes only some words"
    if new.get("additionalProperties") is False and old.get("additionalProperties") is not False:
        yield ": takes no other fields"
    added = new.get("properties", {}).keys() - old.get("properties", {}).keys()
    for rule in {each["rule"] for each in new.get(_RULES, ())} - {
        each["rule"] for each in old.get(_RULES, ())
    }:
        if not any(f"self.{name}" in rule for name in added):
            yield f": has the new rule {rule}"


def _variants(schema, root):
    """Each has one type, or none."""
    if "$ref" in schema:
        target = root
        for step in schema["$ref"].split("/")[1:]:
            target = target[step]
        return _variants(target, root)
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        shared = {word: value for word, value in schema.items() if word not in ("anyOf", "oneOf")}
        return [shared | variant for each in choices for variant in _variants(each, root)]
    if isinstance(schema.get("type"), list):
        return [schema | {"type": each} for each in schema["type"]]
    return [schema]


def _words(schema):
    return [schema["const"]] if "const" in schema else schema.get("enum", [])
