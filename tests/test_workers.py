import threading

import pytest

from vidseg_cli.workers import Workers


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_chained_stages_keep_their_order_and_use_no_more_threads(threads):
    used = set()

    def double(number):
        used.add(threading.get_ident())
        return 2 * number

    with Workers(threads) as workers:
        assert list(workers.map(double, workers.map(double, range(200)))) == [*range(0, 800, 4)]
    assert len(used) <= threads


def test_the_reader_works_beside_the_helpers():
    meeting = threading.Barrier(2, timeout=30)
    with Workers(2) as workers:
        assert sorted(workers.map(lambda _: meeting.wait(), range(2))) == [0, 1]


@pytest.mark.parametrize("threads", [1, 2])
def test_a_failure_comes_in_its_turn(threads):
    with Workers(threads) as workers:
        results = workers.map(lambda number: 6 // number, [3, 2, 0, 1])
        assert [next(results), next(results)] == [2, 3]
        with pytest.raises(ZeroDivisionError):
            next(results)
        with pytest.raises(ZeroDivisionError):
            workers.each(lambda number: 6 // number, [1, 0, 2])
