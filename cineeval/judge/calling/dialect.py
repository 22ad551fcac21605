"""What a server accepts: a first guess, and the next thing to try when it refuses a request."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from cineeval.judge.calling.call_errors import CallError
from cineeval.judge.endpoint import Endpoint
from cineeval.questions.fitting import fewer
from cineeval.questions.question import Question
from cineeval.questions.schemas import BOUNDS

_TOO_MANY = r"at most|too many|more than|up to|limit|maximum|\bmax\b|exceed|only (one|\d)|数量|最多|超过"
_WHOLE_NUMBER = r"(?<![\d.a-z_-])\d{1,4}(?![\da-z_-]|\.\d)"


@dataclass(frozen=True)
class Dialect:
    reply_format: Literal["json_schema", "json_object", "text"] = "json_schema"
    schema_bounds: bool = True
    token_parameter: Literal["max_tokens", "max_completion_tokens"] | None = "max_tokens"
    temperature: bool = True
    system_role: bool = True
    stream: bool = False
    stream_usage: bool = True
    cache_breakpoint: bool = False
    audio_as_data_url: bool = False
    max_pictures: int | None = None
    changes: tuple[str, ...] = ()  # what was given up, as keys of phrases

    @classmethod
    def first_guess(cls, endpoint: Endpoint, *, stream: bool) -> Self:
        model = endpoint.model.lower()
        gpt = re.search(r"\bgpt-(\d)(?:\.(\d+))?(?!\d)", model)
        gemini = re.search(r"\bgemini-(\d+)", model)
        return cls(
            temperature=gemini is None or int(gemini[1]) < 3,  # Google advises against a low one: it may loop
            token_parameter="max_completion_tokens" if endpoint.is_at("openai.com") else "max_tokens",
            stream=stream or (endpoint.is_at("aliyuncs.com") and "omni" in model),
            cache_breakpoint=gpt is not None and (int(gpt[1]), int(gpt[2] or 0)) >= (5, 6),
            audio_as_data_url=endpoint.is_at("aliyuncs.com"),
        )

    def step_down(self, fault: CallError, sent: Question) -> Self | None:
        """Do without what the server's refusal names. No step is ever undone, so there are only so many."""
        said = fault.mentions
        if fault.cause == "too_large" and not said("max_(completion_)?tokens"):
            return None
        if self.cache_breakpoint and said("prompt_cache"):
            return self._with("breakpoints", cache_breakpoint=False)
        if self.temperature and said("temperature"):
            return self._with("temperature", temperature=False)
        if self.token_parameter == "max_tokens" and said("max_tokens"):
            return self._with("max_tokens", token_parameter="max_completion_tokens")
        if self.token_parameter and said("max_(completion_)?tokens"):
            return self._with("any_limit", token_parameter=None)
        if self.stream and self.stream_usage and said("stream_options|include_usage"):
            return self._with("stream_options", stream_usage=False)
        if not self.stream and said(r"\bstream|流式"):
            return self._with("stream", stream=True)
        if self.system_role and said(r"system.{0,3}(role|message|prompt)|role.{0,40}system|developer instr"):
            return self._with("system", system_role=False)
        if said(r"response.?format|schema|json.?(object|mode)|structured output|grammar|guided"):
            return self._looser_format(fault)
        return self._other_media(fault, sent)

    def plainest(self) -> Self | None:
        """The request that any server should take, for a refusal that names nothing."""
        if self.reply_format == "text" and not self.temperature:
            return None
        return self._with("plainest", reply_format="text", temperature=False, cache_breakpoint=False)

    def _looser_format(self, fault: CallError) -> Self | None:
        if self.reply_format == "json_schema":
            if self.schema_bounds and fault.mentions("|".join(BOUNDS)):
                return self._with("bounds", schema_bounds=False)
            return self._with("json_schema", reply_format="json_object")
        if self.reply_format == "json_object":
            return self._with("json_object", reply_format="text")
        return None

    def _other_media(self, fault: CallError, sent: Question) -> Self | None:
        count = len(sent.pictures)
        if count and fault.cause != "too_large" and fault.mentions("image|vision|modal|图片|图像"):
            if fault.mentions(_TOO_MANY):
                numbers = map(int, re.findall(_WHOLE_NUMBER, fault.message.lower()))
                limit = max((number for number in numbers if number < count), default=fewer(sent, 1 / 2))
                return replace(self, max_pictures=limit) if limit or sent.sound else None
            # Only a judge of sound can do without pictures: any other would be scoring blind.
            return replace(self, max_pictures=0) if sent.sound else None
        if sent.sound and not self.audio_as_data_url and fault.mentions(r"\bur[li]\b|base64|input_audio"):
            return self._with("audio_url", audio_as_data_url=True)
        return None

    def _with(self, change: str, **fields: Any) -> Self:
        return replace(self, changes=(*self.changes, change), **fields)
