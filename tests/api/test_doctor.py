"""How `doctor` runs its checks. The repairs are tested in tests/maintenance/repair."""

from tests.support import cli_json, made_up_token
from vault_memory.api import doctor
from vault_memory.api.serialize import response
from vault_memory.base.paths import Home


def test_doctor_names_the_background_log(home, vault):
    (check,) = (check for check in cli_json("doctor")["checks"] if check["name"] == "log")
    assert check["detail"].endswith(str(Home(home).log))


def test_a_check_that_crashes_is_a_problem_and_the_others_still_run():
    def crashing():
        yield "ok", "so far"
        raise ValueError(made_up_token())

    checks = doctor.run([("first", crashing), ("second", lambda: iter([("ok", "fine")]))])
    assert [check.state for check in checks] == ["ok", "problem", "ok"]
    assert made_up_token() not in checks[1].detail
    assert response(doctor.Diagnosis.of(checks))["error"] == "1 problem left for you to fix."
