import pytest

from tests.sync.histories import History, ModelClone, RealClone


@pytest.mark.parametrize("seed", range(2))
def test_three_clones_converge_and_lose_nothing(seed, tmp_path):
    History(seed, RealClone.three(tmp_path)).run(rounds=4)


@pytest.mark.parametrize("seed", range(60))
def test_long_histories_of_the_merge_alone(seed):
    History(seed, ModelClone.three(None)).run(rounds=12)
