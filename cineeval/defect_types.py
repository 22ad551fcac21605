"""Every type of defect, and all that the code outside its detector knows of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

DefectType = Literal[
    "flicker",
    "flash",
    "freeze",
    "jump",
    "jitter",
    "glitch",
    "black",
    "blur",
    "clipping",
    "dropout",
    "blank",
    "noise",
    "still",
    "drift",
    "stall",
    "loop",
    "seam",
]


@dataclass(frozen=True, kw_only=True)
class DefectTraits:
    name: Mapping[str, str]  # by language
    sentence: Mapping[
        str, str
    ]  # what to look or listen for; `Defect.sentence` fills in `{start}` and `{end}`
    gate_item: Literal["continuity", "picture", "sound"]
    # Its major cases fail the gate once they fill this share of the running time. None: they never do.
    gross_share: float | None
    # Over at once, yet it spoils the seconds round it, so that a few cases add up.
    is_instant: bool = False
    weight: Fraction = Fraction(1)  # in the stability score, which is of the picture alone
    excused_by: tuple[str, ...] = ()  # effects and moves of a brief, or "rack_focus"

    @property
    def is_audible(self) -> bool:
        return self.gate_item == "sound"


# Film-makers use holds, black, soft focus and shake on purpose, so those need more to be gross. Flashes and
# jumps may be lightning or jump cuts, which only a judge can tell. A strobe measures as flicker or flashes.
DEFECT_TYPES: Mapping[DefectType, DefectTraits] = {
    "flicker": DefectTraits(
        name={"en": "flicker", "zh": "闪烁"},
        sentence={
            "en": "From {start} to {end} the whole picture keeps growing lighter and darker.",
            "zh": "{start} 至 {end}，整个画面忽明忽暗。",
        },
        gate_item="continuity",
        gross_share=0.25,
        excused_by=("flicker", "flash"),
    ),
    "flash": DefectTraits(
        name={"en": "flash", "zh": "闪光"},
        sentence={
            "en": "At {start} the picture is suddenly much brighter or burnt for a few frames.",
            "zh": "{start} 处有几帧突然变亮或过曝。",
        },
        gate_item="continuity",
        gross_share=None,
        excused_by=("flicker", "flash"),
    ),
    "freeze": DefectTraits(
        name={"en": "freeze", "zh": "画面冻结"},
        sentence={
            "en": "From {start} to {end} the picture stops dead.",
            "zh": "{start} 至 {end}，画面完全停住。",
        },
        gate_item="continuity",
        gross_share=0.5,
        excused_by=("freeze",),
    ),
    "jump": DefectTraits(
        name={"en": "jump", "zh": "跳帧"},
        sentence={
            "en": "At {start} things skip to another place, as if frames were missing.",
            "zh": "{start} 处画面内容突然跳位，像是缺了几帧。",
        },
        gate_item="continuity",
        gross_share=None,
        excused_by=("jump",),
    ),
    "jitter": DefectTraits(
        name={"en": "jitter", "zh": "抖动"},
        sentence={
            "en": "From {start} to {end} the whole picture is thrown back and forth.",
            "zh": "{start} 至 {end}，整个画面来回抖动。",
        },
        gate_item="continuity",
        gross_share=0.5,
        excused_by=("jitter", "handheld"),
    ),
    "glitch": DefectTraits(
        name={"en": "glitch", "zh": "局部画面错乱"},
        sentence={
            "en": "At {start} a patch of the picture changes for an instant and changes back.",
            "zh": "{start} 处画面局部瞬间错乱，随即恢复。",
        },
        gate_item="picture",
        gross_share=0.25,
        is_instant=True,
        excused_by=("glitch",),
    ),
    "black": DefectTraits(
        name={"en": "black frames", "zh": "黑帧"},
        sentence={"en": "From {start} to {end} the picture is black.", "zh": "{start} 至 {end}，画面全黑。"},
        gate_item="picture",
        gross_share=1 / 3,  # a generation that fails part-way often turns black
        excused_by=("black",),
    ),
    "blur": DefectTraits(
        name={"en": "blur", "zh": "模糊"},
        sentence={
            "en": "From {start} to {end} nothing in the picture is sharp.",
            "zh": "{start} 至 {end}，画面没有一处清晰。",
        },
        gate_item="picture",
        gross_share=0.5,
        excused_by=("blur", "rack_focus"),
    ),
    "clipping": DefectTraits(
        name={"en": "audio clipping", "zh": "爆音"},
        sentence={
            "en": "From {start} to {end} the sound is too loud, and crackles.",
            "zh": "{start} 至 {end}，声音过载，出现破音。",
        },
        gate_item="sound",
        gross_share=0.25,
        is_instant=True,
        weight=Fraction(0),
    ),
    "dropout": DefectTraits(
        name={"en": "audio dropout", "zh": "声音断续"},
        sentence={
            "en": "At {start} the sound cuts out and comes back.",
            "zh": "{start} 处声音突然中断，随后恢复。",
        },
        gate_item="sound",
        gross_share=0.25,
        is_instant=True,
        weight=Fraction(0),
    ),
    # How generators fail. A major blank or noise is a failed generation, however short.
    "blank": DefectTraits(
        name={"en": "blank picture", "zh": "空白画面"},
        sentence={
            "en": "From {start} to {end} the picture is one flat field, with nothing in it.",
            "zh": "{start} 至 {end}，画面只剩一片纯色，没有任何内容。",
        },
        gate_item="picture",
        gross_share=0.0,
        excused_by=("blank",),
    ),
    "noise": DefectTraits(
        name={"en": "noise", "zh": "噪点画面"},
        sentence={
            "en": "From {start} to {end} there is noise in place of a picture.",
            "zh": "{start} 至 {end}，画面被噪点取代。",
        },
        gate_item="picture",
        gross_share=0.0,
        excused_by=("noise",),
    ),
    "still": DefectTraits(
        name={"en": "still picture", "zh": "静止画面"},
        sentence={
            "en": "From {start} to {end} nothing moves.",
            "zh": "{start} 至 {end}，画面里没有任何东西在动。",
        },
        gate_item="continuity",
        gross_share=None,
        weight=Fraction(0),
        excused_by=("still", "freeze"),
    ),
    "drift": DefectTraits(
        name={"en": "drift", "zh": "画面漂移"},
        sentence={
            "en": "From {start} colour, contrast or detail runs away: compare the shot's start with {end}.",
            "zh": "从 {start} 起，色彩、对比度或细节逐渐走样：请对比镜头开头与 {end} 处。",
        },
        gate_item="picture",
        gross_share=None,
        excused_by=("drift",),
    ),
    "stall": DefectTraits(
        name={"en": "stall", "zh": "运动停滞"},
        sentence={
            "en": "Motion dies away: from {start} to {end} far less moves than before.",
            "zh": "运动逐渐消失：{start} 至 {end} 的动作远少于之前。",
        },
        gate_item="continuity",
        gross_share=None,
        excused_by=("stall", "still", "freeze"),
    ),
    "loop": DefectTraits(
        name={"en": "loop", "zh": "画面循环"},
        sentence={
            "en": "From {start} to {end} the video shows again what it showed earlier.",
            "zh": "{start} 至 {end}，视频重复了之前出现过的画面。",
        },
        gate_item="continuity",
        gross_share=None,
        excused_by=("loop",),
    ),
    "seam": DefectTraits(
        name={"en": "seam", "zh": "拼接痕迹"},
        sentence={
            "en": "At {start} colour, detail or motion changes in one step, as where two clips are joined.",
            "zh": "{start} 处色彩、细节或运动突变，像是两段视频的接缝。",
        },
        gate_item="continuity",
        gross_share=None,
        excused_by=("jump",),
    ),
}

# A seam may be in the sound alone, and may come again at a regular period.
AUDIBLE_SEAM = {
    "en": "At {start} the sound changes in one step, as where two clips are joined.",
    "zh": "{start} 处声音突变，像是两段音频的接缝。",
}
RECURRENCE = {
    "en": " It comes again every {period:.3g} s until {end}.",
    "zh": "此后每 {period:.3g} 秒出现一次，直到 {end}。",
}
