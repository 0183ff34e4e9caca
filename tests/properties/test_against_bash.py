"""Whatever bash ran, the analysis saw, or said that it could not tell."""

from collections import Counter

import pytest

from tests.properties.bash import Call, Sight, calls_of, sights
from tests.properties.scripts import script_of
from tests.properties.seeded import TIMES

SCRIPTS = 400


@pytest.mark.parametrize("batch", range(TIMES))
async def test_nothing_is_missed_and_little_is_unknown(batch):
    scripts = [script_of(batch * SCRIPTS + number) for number in range(SCRIPTS)]
    found = list(map(sights, scripts, await calls_of(scripts)))
    missed = [
        f"{call} in:\n{script}"
        for script, calls in zip(scripts, found, strict=True)
        for call, sight in calls.items()
        if sight is Sight.MISSED
    ]
    assert not missed, "\n\n".join(sorted(missed, key=len)[:5])
    counts = Counter(sight for calls in found for sight in calls.values())
    assert counts.total() > 2.5 * SCRIPTS, "bash ran too little for this to mean much"
    assert counts[Sight.EXACT] > 0.65 * counts.total(), counts
    assert counts[Sight.UNKNOWN] < 0.02 * counts.total(), counts


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("rec a b", Sight.EXACT),
        ("rec a $(fail)", Sight.IN_PART),
        ("$(fail) a b", Sight.UNKNOWN),
        ("rec 'a b'", Sight.MISSED),
        ("rec c $(fail)", Sight.MISSED),
        ("cd ..; rec a b", Sight.MISSED),
    ],
)
def test_the_comparison_tells_them_apart(script, expected):
    call = Call("rec", "/workspace/start", ("a", "b"))
    assert sights(script, [call]) == {call: expected}
