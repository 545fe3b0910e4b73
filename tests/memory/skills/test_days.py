"""A skill's dates are days, which are shown as they stand, so they are written in local time."""

from datetime import UTC, datetime, timedelta, timezone

import pytest

from tests.support import cli_json


@pytest.mark.parametrize("hours", [13, -12])  # at any moment, one of these is on another day than UTC
def test_a_new_skill_states_the_local_day(vault, hours):
    call = (
        '{"action": "create", "name": "deploy", "description": "Deploy the site", "scope": "global",'
        ' "content": "Run the script."}'
    )
    before = datetime.now(UTC)
    assert cli_json("tool", "skill_manage", call, env={"TZ": f"HERE{-hours:+}"})["success"]
    days = {f"{at.astimezone(timezone(timedelta(hours=hours))):%F}" for at in (before, datetime.now(UTC))}
    text = (vault.path / "skills/deploy/SKILL.md").read_text()
    assert any(f'created: "{day}"' in text for day in days)
