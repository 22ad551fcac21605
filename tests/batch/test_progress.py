import pytest

from cineeval.batch.views import progress


@pytest.mark.parametrize("on_terminal", [False, True])
def test_progress_shows_the_rate_and_the_time_left(monkeypatch, capsys, on_terminal):
    monkeypatch.setenv("TTY_COMPATIBLE", str(int(on_terminal)))
    monkeypatch.setenv("TERM", "xterm")
    moments_s = iter([0, 0, 10, 60])
    monkeypatch.setattr(progress, "monotonic", lambda: next(moments_s))
    with progress.display("en") as shown:
        for done in (0, 5, 20):
            shown.show_progress(done, 100)
    printed = capsys.readouterr()
    assert "20/100 · 20.0 a minute · 0:04:00 left" in printed.err and not printed.out
    assert on_terminal or printed.err.count("\n") == 1
