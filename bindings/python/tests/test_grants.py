import time

import jwt
import pytest

from conftest import POLICY, refused
from gatewright import Gatewright, current_execution, fingerprint, verify_grant

ARGS = {"amount": 5}


def issue(seconds_ago=0):
    gw = Gatewright(POLICY, store="memory", clock=lambda: (time.time() - seconds_ago) * 1000)
    out = gw.run("refund", ARGS, lambda _: current_execution().grant(), agent="support")
    return out.result, gw.grant_key(), out.execution_id


def decode(grant, key):
    return jwt.decode(grant, jwt.PyJWK(key.to_dict()), algorithms=["EdDSA"], issuer="gatewright")


def test_pyjwt_reads_the_same_claims():
    grant, key, execution_id = issue()
    claims = decode(grant, key)
    assert claims == verify_grant(grant, key, tool="refund", args=ARGS).to_dict()
    assert (claims["execution_id"], claims["fingerprint"]) == (execution_id, fingerprint(ARGS))


def test_an_expired_grant():
    grant, key, _ = issue(seconds_ago=61)
    with pytest.raises(jwt.ExpiredSignatureError):
        decode(grant, key)
    with refused("invalid_grant"):
        verify_grant(grant, key, tool="refund", args=ARGS)


def test_an_altered_grant_or_another_stores():
    (grant, key, _), (other, _, _) = issue(), issue()
    header, _, signature = grant.split(".")
    for forged in (f"{header}.{other.split('.')[1]}.{signature}", other):
        with pytest.raises(jwt.InvalidSignatureError):
            decode(forged, key)
        with refused("invalid_grant"):
            verify_grant(forged, key, tool="refund", args=ARGS)


@pytest.mark.parametrize(
    "other", [{"tool": "wire"}, {"args": {"amount": 50}}, {"execution_id": "another"}]
)
def test_a_misbound_grant(other):
    grant, key, _ = issue()
    with refused("invalid_grant"):
        verify_grant(grant, key, **{"tool": "refund", "args": ARGS, **other})
