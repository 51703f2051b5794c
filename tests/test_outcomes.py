import pytest

from kernle_nlp.psyche.outcomes import outcome_type


@pytest.mark.parametrize(
    ("outcome", "kind"),
    [
        ("Failed before it completed", "failure"),
        ("It crashed before the job was done", "failure"),
        ("An error before it finished", "failure"),
        ("Stopped before it finished", "partial"),
        ("Failed to get it done", "failure"),
        ("The build finished, but the deploy failed", "failure"),
        ("Broke after the upload completed", "failure"),
        ("Failed twice, then succeeded", "success"),
        ("Succeeded after it had failed twice", "success"),
        ("Finished before anything broke", "success"),
        ("Done, and the errors are gone", "success"),
        ("Done: 40 passed, 0 failed", "success"),
        ("Went home after it was done", "success"),
    ],
)
def test_the_result_decides_and_not_its_background(outcome, kind):
    assert outcome_type(outcome) == kind
