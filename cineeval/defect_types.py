"""Every type of defect, and all that the code outside its detector knows of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

DefectType = Literal[
    "flicker", "flash", "freeze", "jump", "jitter", "glitch", "black", "blur", "clipping", "dropout"
]


@dataclass(frozen=True, kw_only=True)
class DefectTraits:
    name: Mapping[str, str]  # by language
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
        gate_item="continuity",
        gross_share=0.25,
        excused_by=("flicker", "flash"),
    ),
    "flash": DefectTraits(
        name={"en": "flash", "zh": "闪光"},
        gate_item="continuity",
        gross_share=None,
        excused_by=("flicker", "flash"),
    ),
    "freeze": DefectTraits(
        name={"en": "freeze", "zh": "画面冻结"},
        gate_item="continuity",
        gross_share=0.5,
        excused_by=("freeze",),
    ),
    "jump": DefectTraits(
        name={"en": "jump", "zh": "跳帧"}, gate_item="continuity", gross_share=None, excused_by=("jump",)
    ),
    "jitter": DefectTraits(
        name={"en": "jitter", "zh": "抖动"},
        gate_item="continuity",
        gross_share=0.5,
        excused_by=("jitter", "handheld"),
    ),
    "glitch": DefectTraits(
        name={"en": "glitch", "zh": "局部画面错乱"},
        gate_item="picture",
        gross_share=0.25,
        is_instant=True,
        excused_by=("glitch",),
    ),
    "black": DefectTraits(
        name={"en": "black frames", "zh": "黑帧"}, gate_item="picture", gross_share=0.5, excused_by=("black",)
    ),
    "blur": DefectTraits(
        name={"en": "blur", "zh": "模糊"},
        gate_item="picture",
        gross_share=0.5,
        excused_by=("blur", "rack_focus"),
    ),
    "clipping": DefectTraits(
        name={"en": "audio clipping", "zh": "爆音"},
        gate_item="sound",
        gross_share=0.25,
        is_instant=True,
        weight=Fraction(0),
    ),
    "dropout": DefectTraits(
        name={"en": "audio dropout", "zh": "声音断续"},
        gate_item="sound",
        gross_share=0.25,
        is_instant=True,
        weight=Fraction(0),
    ),
}
