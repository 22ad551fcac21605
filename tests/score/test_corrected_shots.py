import json

import pytest

from cineeval.errors import InputError
from cineeval.measure.shots.corrected import read_shot_starts
from cineeval.report.exports.shot_list import shots_csv
from tests.builders import FPS, analysis, shots

VIDEO = analysis(shots(1, 2, 1))
TIMES = [frame / FPS for frame in range(VIDEO.video.frames)]


@pytest.fixture
def starts(tmp_path):
    def starts(name, text):
        (tmp_path / name).write_text(text, "utf-8")
        return read_shot_starts(tmp_path / name, TIMES)

    return starts


def test_what_cineeval_writes_reads_back(starts):
    assert starts("shots.csv", shots_csv(VIDEO).decode()) == [0, 24, 72]
    assert starts("analysis.json", json.dumps(VIDEO.to_dict())) == [0, 24, 72]
    assert starts("report.json", json.dumps({"analysis": VIDEO.to_dict()})) == [0, 24, 72]


def test_a_shot_can_be_deleted_and_another_added_by_time_alone(starts):
    edited = VIDEO.to_dict()
    edited["shots"][1:] = [edited["shots"][2], {"start_time": 2.01}]
    assert starts("analysis.json", json.dumps(edited)) == [0, 48, 72]


def test_a_list_typed_from_scratch(starts):
    assert starts("shots.csv", "镜头;开始时间\n2;0:01.5\n3;2,5\n4;００：００：０３\n") == [0, 36, 60, 72]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("s.csv", "start_time,start_frame\n0,0\n1.5,24\n", "line 3: start_time 1.5 is frame 36, but"),
        ("s.csv", "start_frame\n96\n", "not one of the video's frames"),
        ("s.csv", "start_frame\n2.5\n", "not one of the video's frames"),
        ("s.csv", "start_time\n9\n", "outside the video"),
        ("s.csv", "start_frame\n5\n5\n", "as does line 2"),
        ("s.csv", "shot,start_frame\n1,\n", "needs a start_frame or a start_time"),
        ("s.csv", "start_frame\n", "lists no shots"),
        ("s.json", '{"shots": [{"start_frame": "x"}]}', "shot 1: start_frame"),
        ("s.json", '{"format": 2, "shots": []}', "newer"),
        ("s.json", "{}", "no list of shots"),
        ("s.json", "{", "not valid JSON"),
    ],
)
def test_refusals(starts, name, text, cause):
    with pytest.raises(InputError, match=cause):
        starts(name, text)
