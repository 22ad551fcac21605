"""Noticing a server that drops the oldest pictures of a long prompt, and answers as if it had read them.

Ollama does. The sign is a token count that stays flat as pictures are added. No count proves that, since
every model has its own price for a picture, so a doubted call is made again without its first picture:
a server that counts the very same tokens never read it.
"""

from dataclasses import dataclass

from cineeval.judge import tokens
from cineeval.judge.calling.completion import Completion
from cineeval.judge.calling.wire import Attempt
from cineeval.questions.question import Question

_CONTEXTS = (4096, 8192, 16384, 32768)  # what people set
_PICTURE_TOKENS = 768  # what Ollama sets aside for one, whatever the model uses
_LEAST_PICTURE_TOKENS = 64  # under this, what is put down to pictures may be an error in counting the text
# Of the growth that a smaller call leads one to expect; the second where the count is just under a context.
_FLAT_SHARE, _FLAT_SHARE_NEARLY_FULL = 0.25, 0.75


@dataclass(frozen=True)
class CountedCall:
    question: Question
    attempt: Attempt
    counted_tokens: int


def load_of(question: Question) -> int:
    """The context that it takes on a server that drops pictures."""
    return tokens.text_tokens(question) + _PICTURE_TOKENS * len(question.pictures)


class ContextWatch:
    def __init__(self) -> None:
        self.whole_load = 0  # the largest that the server has been shown to read
        self._largest: CountedCall | None = None
        self._picture_tokens: dict[int, int] = {}  # by the number of pictures
        self._first_count = 0
        self._counts_vary = False  # a server that always says the same does not count

    def doubted(self, question: Question, attempt: Attempt, completion: Completion) -> CountedCall | None:
        """The largest call so far, if this one gives reason to check it."""
        count, counted = len(question.pictures), completion.prompt_tokens
        if not count or not counted:
            return None
        self._first_count = self._first_count or counted
        self._counts_vary |= counted != self._first_count
        self._picture_tokens[count] = counted - tokens.text_tokens(question)
        if not self._largest or load_of(question) > load_of(self._largest.question):
            self._largest = CountedCall(question, attempt, counted)
        largest, load = self._largest, load_of(self._largest.question)
        if load <= max(self.whole_load, _CONTEXTS[0] // 2):
            return None
        full = largest.counted_tokens
        nearly_full = any(size - 2 * _PICTURE_TOKENS < full <= size < load for size in _CONTEXTS)
        is_sign = self._counts_vary and self._is_flat(nearly_full)
        return largest if completion.is_from_ollama or fills_a_context(full) or is_sign else None

    def _is_flat(self, nearly_full: bool) -> bool:
        (few, cost), (many, more) = min(self._picture_tokens.items()), max(self._picture_tokens.items())
        if many <= few + 2:
            return nearly_full
        each, share = cost / few, _FLAT_SHARE_NEARLY_FULL if nearly_full else _FLAT_SHARE
        return each >= _LEAST_PICTURE_TOKENS and more - cost < share * each * (many - few)


def fills_a_context(counted_tokens: int) -> bool:
    """Ollama's older default was 2,048."""
    return any(size - 4 <= counted_tokens <= size for size in (_CONTEXTS[0] // 2, *_CONTEXTS))
