"""A judge that asks a model."""

from judges.chat import Chat, MeteredChat, NoAnswer
from judges.prompt import question, read_verdict
from judges.verdict import Claim, Defect, Unjudged, Verdict


class ModelJudge:
    """Puts each pair to a chat."""

    def __init__(self, chat: Chat) -> None:
        self.chat = MeteredChat(chat)

    def __call__(self, defect: Defect, claim: Claim, /) -> Verdict:
        try:
            answer = self.chat(question(defect, claim))
        except NoAnswer as failure:
            raise Unjudged(str(failure)) from failure
        return read_verdict(answer.text)
