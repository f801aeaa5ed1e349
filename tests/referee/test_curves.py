import json

REPORTER = """
def train(task, model_dir):
    task.report(once=1)
    for step in range(600):
        task.report(**{"<b>loss": step, "wild": 1.7e308 * (-1) ** (step // 300), "gaps": float("nan")})
"""


def test_reports_become_curves_that_stay_private_while_the_round_is_hidden(arena):
    curves = arena.run(arena.competition(), arena.entry("e", REPORTER))["e"]["domains"][0]["curves"]
    assert [curve["name"] for curve in curves] == ["<b>loss", "wild"]
    assert curves[0]["values"] == [4.5 + 10 * run for run in range(60)]
    assert curves[0]["seconds"] == sorted(curves[0]["seconds"])
    page = (arena.out / "private/index.html").read_text()
    assert (page.count("<polyline"), page.count("&lt;b&gt;loss"), page.count("nan")) == (2, 1, 0)
    assert "loss" not in json.dumps(arena.public()) + (arena.out / "public/index.html").read_text()
