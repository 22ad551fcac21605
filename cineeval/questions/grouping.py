"""Which calls share their frames, and the one question that asks them all."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace

from cineeval.phrases import Lang, phrase
from cineeval.questions.call import GATE, Call
from cineeval.questions.question import Question

# One question, and the calls that its answer serves.
Asking = tuple[Question, list[Call]]


def askings(calls: Sequence[Call], lang: Lang, *, grouped: bool) -> list[Asking]:
    """One for each call or, if `grouped`, for each set of dimensions that are shown the same."""
    groups: dict[Hashable, list[Call]] = {}
    for number, call in enumerate(calls):
        shown = call.span, call.question.pictures, call.question.sound
        is_repeated = any(call.subject == other.subject for other in groups.get(shown, []))
        own = not grouped or call.subject == GATE or is_repeated
        groups.setdefault(number if own else shown, []).append(call)
    questions = [_joined(group, lang) if group[1:] else group[0].question for group in groups.values()]
    uses = Counter(map(_beginning, questions))
    return [
        (replace(question, shares_pictures=uses[_beginning(question)] > 1), group)
        for question, group in zip(questions, groups.values(), strict=True)
    ]


def _beginning(question: Question) -> Hashable:
    """A provider counts the reply's schema as part of the prefix that it caches."""
    return question.kind, question.pictures, question.sound is None, tuple(key for key, _ in question.parts)


def _joined(calls: list[Call], lang: Lang) -> Question:
    """What all the dimensions would be told, such as a plain prompt, is said once."""
    common = [each for each in calls[0].paragraphs if all(each in call.paragraphs for call in calls)]
    keys = [call.subject for call in calls]
    paragraphs = [phrase("prompts.group.task", lang, count=len(calls)), *common]
    for call in calls:
        paragraphs.append(f"===== {call.subject} =====")
        paragraphs += [each for each in call.paragraphs if each not in common]
    paragraphs += ["=====", phrase("prompts.group.reply", lang, keys=", ".join(keys), first=keys[0])]
    paragraphs.append(phrase("prompts.contract.answer", lang))
    first = calls[0].question
    return Question(
        first.system,
        "\n\n".join(paragraphs),
        first.pictures,
        first.sound,
        kind="dimensions",
        may_split=any(call.question.may_split for call in calls),
        parts=tuple((call.subject, call.question) for call in calls),
    )
