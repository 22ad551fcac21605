"""The prompt that a generator saved in its file. It is never the negative one."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from cineeval.errors import InputError

# Where ComfyUI, VideoHelperSuite, WanGP and the Stable Diffusion web UIs write, the surest first.
_TAGS = ("prompt", "comment", "usercomment", "parameters", "description")
_MAX_NESTING = 4  # VideoHelperSuite saves the graph as JSON text within JSON text
# The web UIs' form: the prompt, perhaps "Negative prompt: ...", then "Steps: 20, ...".
_WEB_UI_END = re.compile(r"^(?:negative prompt: ?|steps: \d)", re.IGNORECASE | re.MULTILINE)

_TEXT_INPUTS = ("positive_prompt", "prompt", "text", "prompt_text", "t5xxl", "text_g")
_NEGATIVE = re.compile(r"negative|uncond|(?<![a-z])neg(?![a-z])|负[面向]|反向", re.IGNORECASE)
_POSITIVE_INPUT = re.compile(r"positive|text_embeds|hyvid_embeds|cond[12]")
# These lead to models and to other pictures, whose prompts are not the video's.
_NO_TEXT_INPUT = re.compile(r"clip|model|vae|image|latent|video|mask|t5|encoder|control_net")

Node = Mapping[str, Any]


class DoubtfulPrompt(InputError):
    pass


def prompt_in(tags: Mapping[str, str]) -> str | None:
    """None if there is none. Raises `DoubtfulPrompt` if a graph does not say which text it was."""
    for name in _TAGS:
        if prompt := _prompt_of(tags.get(name), is_prompt=name in ("prompt", "parameters")):
            return prompt.encode(errors="replace").decode().strip()
    return None


def _prompt_of(value: object, *, is_prompt: bool) -> str | None:
    for _ in range(_MAX_NESTING):
        if isinstance(value, dict):
            if any(isinstance(node, dict) and "class_type" in node for node in value.values()):
                return _Graph(value).prompt()
            value, is_prompt = value.get("prompt"), True
        elif not isinstance(value, str):
            return None
        elif (parsed := _parsed(value)) is not None:
            value = parsed
        elif value.lstrip().startswith('{"'):
            return None  # JSON that was cut short
        elif end := _WEB_UI_END.search(value):
            return re.sub(r"(?i)^prompt: ?", "", value[: end.start()])
        else:
            return value if is_prompt else None
    return None


def _parsed(text: str) -> dict[str, Any] | str | None:
    with suppress(ValueError, RecursionError):
        value = json.loads(text, strict=False)
        if isinstance(value, str):
            return value
        if isinstance(value, dict):
            # Some models are prompted with an object, which has neither of these.
            is_wrapper = "prompt" in value or any(isinstance(each, dict) for each in value.values())
            return value if is_wrapper else {}
    return None


class _Graph:
    """ComfyUI's graph as it was run: nodes by id, each input a value or a link to another node's output."""

    def __init__(self, document: Mapping[str, Any]) -> None:
        self._nodes: dict[str, Node] = {
            key: node
            for key, node in document.items()
            if isinstance(node, dict) and isinstance(node.get("inputs"), dict)
        }

    def prompt(self) -> str | None:
        links = [(key, *link) for key in self._nodes for link in self._links(key)]
        positive = self._upstream((to for key, name, to in links if self._is_positive(key, name)), _NEGATIVE)
        if not positive:
            negative = self._upstream(
                (to for _, name, to in links if _NEGATIVE.search(name)), _POSITIVE_INPUT
            )
            positive = {key for key in self._nodes if self._may_be_positive(key)} - negative
        texts = {self._text(key) for key in positive} - {""}
        if None in texts:
            raise DoubtfulPrompt("its ComfyUI graph makes the prompt as it runs, and does not hold the text")
        if len(texts) > 1:
            raise DoubtfulPrompt(f"its ComfyUI graph has {len(texts)} texts that may be the positive prompt")
        return texts.pop() if texts else None

    def _links(self, key: str) -> Iterator[tuple[str, str]]:
        for name, value in self._nodes[key]["inputs"].items():
            if isinstance(value, list) and value and str(value[0]) in self._nodes:
                yield name, str(value[0])

    def _kind(self, key: str) -> str:
        return str(self._nodes[key].get("class_type"))

    def _is_positive(self, key: str, name: str) -> bool:
        is_guide = name == "conditioning" and "Guider" in self._kind(key)
        return is_guide or bool(_POSITIVE_INPUT.match(name))

    def _text_input(self, key: str) -> str | None:
        return next((name for name in _TEXT_INPUTS if name in self._nodes[key]["inputs"]), None)

    def _may_be_positive(self, key: str) -> bool:
        """Where no link says: a text encoder, or a node that calls a service with a prompt."""
        name = self._text_input(key)
        is_used = name is not None and (name != "text" or "encode" in self._kind(key).lower())
        return is_used and not _NEGATIVE.search(str(self._nodes[key].get("_meta", "")))

    def _upstream(self, starts: Iterable[str], other_side: re.Pattern[str]) -> set[str]:
        """The nearest nodes with text. Some nodes pass both sides on, so the other's inputs are not taken."""
        waiting, seen, found = list(starts), set(), set()
        while waiting:
            if (key := waiting.pop()) in seen:
                continue
            seen.add(key)
            if self._text_input(key) or self._constant(key) is not None:
                found.add(key)
            else:
                links = self._links(key)
                waiting += [
                    to for name, to in links if not (other_side.search(name) or _NO_TEXT_INPUT.search(name))
                ]
        return found

    def _text(self, key: str) -> str | None:
        """None where other nodes work it out, as a prompt enhancer or a wildcard does."""
        if (name := self._text_input(key)) is None:
            return self._constant(key)
        value = self._nodes[key]["inputs"][name]
        if isinstance(value, str):
            return value.strip()
        source = dict(self._links(key)).get(name)
        return source and self._constant(source)

    def _constant(self, key: str) -> str | None:
        """The text of a node that only holds one."""
        inputs = self._nodes[key]["inputs"]
        texts = [value for name, value in inputs.items() if name in ("value", "string", "text", "prompt")]
        return texts[0].strip() if len(inputs) == 1 and texts and isinstance(texts[0], str) else None
