"""Where a video's prompt is found."""

import io
import json

import av
import pytest
from PIL import Image, PngImagePlugin

from cineeval.batch.inputs.metadata import DoubtfulPrompt, prompt_in
from cineeval.batch.inputs.prompt_list import read_prompt_list
from cineeval.errors import InputError

FOX, UGLY = "A fox runs, pan left", "blurry, 静态"


def graph(**nodes):
    """Each node is its type and its inputs, where a tuple is a link."""
    return {key: {"class_type": kind, "inputs": inputs} for key, (kind, inputs) in nodes.items()}


def encoder(text):
    return "CLIPTextEncode", {"text": text, "clip": ("loader", 0)}


def sampler(positive="good", negative="bad"):
    return "KSampler", {"positive": (positive, 0), "negative": (negative, 1), "model": ("loader", 0)}


LOADER = "CheckpointLoaderSimple", {"ckpt_name": "wan.safetensors"}
PLAIN = graph(bad=encoder(UGLY), good=encoder(FOX), loader=LOADER, run=sampler())
GRAPHS = {
    "negative first": PLAIN,
    "one encoder": graph(good=encoder(FOX)),
    "both sides through one node": graph(
        bad=encoder(UGLY),
        good=encoder(FOX),
        both=("WanImageToVideo", {"negative": ("bad", 0), "positive": ("good", 0)}),
        run=sampler("both", "both"),
    ),
    "the negative made from the positive": graph(
        good=encoder(FOX), bad=("ConditioningZeroOut", {"conditioning": ("good", 0)}), run=sampler()
    ),
    "a guider, and an unused encoder": graph(
        spare=encoder(UGLY),
        good=encoder(FOX),
        scale=("FluxGuidance", {"conditioning": ("good", 0)}),
        run=("BasicGuider", {"conditioning": ("scale", 0)}),
    ),
    "both in one node": graph(
        text=("WanVideoTextEncode", {"negative_prompt": UGLY, "positive_prompt": FOX}),
        run=("WanVideoSampler", {"text_embeds": ("text", 0)}),
    ),
    "text in a node of its own": graph(
        words=("PrimitiveStringMultiline", {"value": FOX}),
        good=encoder(("words", 0)),
        bad=encoder(UGLY),
        run=sampler(),
    ),
    "a service": graph(
        call=("KlingTextToVideoNode", {"prompt": FOX, "negative_prompt": UGLY}), note=("Note", {"text": "v2"})
    ),
}


@pytest.mark.parametrize("name", GRAPHS)
def test_a_graph_gives_its_positive_prompt(name):
    assert prompt_in({"prompt": json.dumps(GRAPHS[name])}) == FOX


@pytest.mark.parametrize(
    "tags",
    [
        {"comment": json.dumps({"prompt": json.dumps(PLAIN), "workflow": {"nodes": []}})},
        {"comment": json.dumps({"prompt": PLAIN})},
        {"prompt": json.dumps(json.dumps(PLAIN))},
        {"comment": json.dumps({"negative_prompt": UGLY, "prompt": FOX, "type": "WanGP"})},
        {"parameters": f"{FOX}\nNegative prompt: {UGLY}\nSteps: 20, Seed: 1"},
        {"prompt": FOX, "comment": "Made with an editor"},
    ],
)
def test_each_program_wraps_it_in_its_own_way(tags):
    assert prompt_in(tags) == FOX


@pytest.mark.parametrize(
    "tags",
    [
        {"comment": "Made with an editor", "title": FOX},
        {"comment": json.dumps({"negative_prompt": UGLY, "prompt": ""})},
        {"prompt": json.dumps(PLAIN)[:90]},
        {"prompt": json.dumps(graph(bad=encoder(UGLY), good=encoder(""), run=sampler()))},
        {"prompt": json.dumps(graph(bad=encoder(UGLY), run=sampler("gone")))},
        {"parameters": f"Negative prompt: {UGLY}\nSteps: 20"},
    ],
)
def test_nothing_else_is_taken_for_it(tags):
    assert prompt_in(tags) is None


@pytest.mark.parametrize(
    "doubtful",
    [
        graph(one=encoder(FOX), other=encoder(UGLY)),
        PLAIN | graph(still=encoder("A portrait"), first=sampler("still")),
        PLAIN | graph(good=encoder(("llm", 0)), llm=("Ollama", {"prompt": "Invent one", "model": "any"})),
    ],
)
def test_a_graph_that_leaves_doubt_says_so(doubtful):
    with pytest.raises(DoubtfulPrompt):
        prompt_in({"prompt": json.dumps(doubtful)})


def tagged(clip, **tags):
    saved = io.BytesIO()
    with av.open(io.BytesIO(clip)) as source, av.open(saved, "w", "mp4") as target:
        target.metadata.update(tags)
        stream = target.add_stream_from_template(source.streams.video[0])
        for packet in source.demux(video=0):
            if packet.size:
                packet.stream = stream
                target.mux(packet)
    return saved.getvalue()


def test_the_sources_are_taken_in_order(lay, checked, clips):
    carrier, info = tagged(clips[0], comment=json.dumps({"prompt": PLAIN})), PngImagePlugin.PngInfo()
    info.add_text("prompt", json.dumps(PLAIN))
    Image.new("RGB", (8, 8)).save(preview := io.BytesIO(), "PNG", pnginfo=info)
    files = {"a grey hen-0.mp4": carrier, "a grey hen-0.txt": "A hen.", "a grey hen-1.mp4": carrier}
    folder = lay("a grey hen-2.mp4", "x_00001.mp4", contents=files | {"x_00001.png": preview.getvalue()})

    def found(**given):
        return [(item.prompt_source, item.prompt) for item in checked(folder, **given).items]

    assert found() == [
        ("sidecar", "A hen."),
        ("metadata", FOX),
        ("file_name", "a grey hen"),
        ("metadata", FOX),
    ]
    assert found(prompt="A cat.") == [("sidecar", "A hen."), *[("option", "A cat.")] * 3]

    two = json.dumps({"prompt": graph(one=encoder(FOX), other=encoder(UGLY))})
    with pytest.raises(InputError, match=r"y\.mp4: has no y\.txt .* 2 texts that may be the positive prompt"):
        checked(lay(contents={"y.mp4": tagged(clips[0], comment=two)}))


def test_only_the_pictures_of_one_run_of_a_graph_are_a_clip(lay, checked):
    def picture(seed):
        info = PngImagePlugin.PngInfo()
        info.add_text("prompt", json.dumps(PLAIN | graph(noise=("RandomNoise", {"noise_seed": seed}))))
        Image.new("RGB", (8, 8)).save(saved := io.BytesIO(), "PNG", pnginfo=info)
        return saved.getvalue()

    files = {
        f"{name}/{n}.png": picture(n * step)
        for name, step in (("frames", 0), ("stills", 1))
        for n in range(5)
    }
    plan = checked(lay("a grey hen-0.mp4", contents=files))
    assert ([item.prompt for item in plan.items], plan.left_out) == (
        ["a grey hen", FOX],
        {"lone_pictures": 1},
    )


@pytest.mark.parametrize("suite", ["all_dimension.txt", "all_dimension_cn.txt", "Camera_Motion.json"])
def test_every_prompt_of_vbench_is_read_from_a_name(shared, lay, checked, suite):
    prompts = {each.text for each in read_prompt_list(shared / "suites" / suite)}
    prompts = {text for text in prompts if len(text.encode()) < 240}
    assert {item.prompt for item in checked(lay(*(f"{text}-0.mp4" for text in prompts))).items} == prompts


def test_a_name_in_vbenchs_form_is_a_prompt(lay, checked):
    prompts = [
        "A 3D model of a house.",
        "a close-up of a bee, slow-motion",
        "一只猫在草地上跑",
        "a person",
        "alley",
        "Fireworks.",
    ]
    plan = checked(lay(*(f"scene/{prompt}-{number}.mp4" for prompt in prompts for number in (0, 24))))
    assert sorted(item.prompt for item in plan.items) == sorted(prompts * 2)


@pytest.mark.parametrize(
    "name",
    [
        *(
            "clip_00001",
            "clip-1",
            "ComfyUI_00001_-2",
            "final cut-2",
            "Untitled video-1",
            "测试视频-1",
            "alley-0",
        ),
        *("wan-big-model-3", "a red fox", "Screen Recording 2025-01-12", "beach day-2024", "0007-1"),
    ],
)
def test_other_names_are_no_prompts(lay, checked, name):
    with pytest.raises(InputError, match="add one, or give --prompts"):
        checked(lay(f"{name}.mp4"))
