import pytest

from everwhen.schema.drafts import Withdrawal
from everwhen.schema.endings import withdraws


@pytest.mark.parametrize(
    ("named", "subject"), [("deploy", "deploys"), ("deploying", "deploy"), ("proxies", "proxy"), ("caching", "cache")]
)
def test_a_withdrawal_reaches_its_subject_in_any_form(named, subject):
    assert withdraws(Withdrawal("Redis", named), subject, "uses")
    assert not withdraws(Withdrawal("Redis", named), "billing", "uses")
