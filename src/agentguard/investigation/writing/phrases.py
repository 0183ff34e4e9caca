# ruff: noqa: RUF001
"""What an answer says in its own voice, in the question's language."""

from agentguard.investigation.skills.fields import Translations

UNWRITTEN = Translations(
    en="{path} has only a placeholder under “{heading}”.", zh="{path} 的“{heading}”一节只有占位符，没有内容。"
)
PARTLY_WRITTEN = Translations(
    en="{path} leaves a step unwritten under “{heading}”.", zh="{path} 的“{heading}”一节中有步骤尚未写出。"
)
MORE = Translations(
    en="{path} says more under “{heading}”: read it there.",
    zh="{path} 的“{heading}”一节还有更多内容，请查看原文。",
)
NOT_SHOWN = Translations(
    en="“{title}” leaves out {count} more, which --json lists under tool_calls.",
    zh="“{title}”另有 {count} 条未列出，见 --json 中的 tool_calls。",
)
TOOL = {
    "failed": Translations(en="{tool} failed. {problem}", zh="工具 {tool} 调用失败。{problem}"),
    "denied": Translations(en="{tool} was denied. {problem}", zh="工具 {tool} 的调用被拒绝。{problem}"),
    "waiting": Translations(en="{tool} still waits for an approval.", zh="工具 {tool} 仍在等待审批。"),
    "unknown": Translations(
        en="Whether {tool} made its change is unknown: check by hand. {problem}",
        zh="无法确定工具 {tool} 是否已生效，请人工核实。{problem}",
    ),
    "compensated": Translations(en="What {tool} did was taken back.", zh="工具 {tool} 所做的更改已撤销。"),
}
LIMIT = Translations(en="{says}", zh="工具 {tool} 的结果不完整：{says}")
NO_SIDE = Translations(
    en="{title}: nothing was found for {side}.", zh="{title}：没有找到关于 {side} 的内容。"
)
RUNBOOK = Translations(en="The closest runbook is {name}.", zh="最接近的手册是 {name}。")
NEAR_MISS = Translations(
    en="No runbook clearly fits. The nearest is {name}, in {path}: judge it before you follow it.",
    zh="没有明确适用的手册。最接近的是 {name}（{path}），请先判断是否适用。",
)
BOTH = Translations(en="Both", zh="两者相同")
FROM = Translations(en="From {name}", zh="摘自 {name}")
DECLINED = Translations(en="{why}", zh="证据不足，无法回答这个问题。")
REASON = Translations(en="", zh="原因：{why}")
NEAREST = Translations(en="", zh="最接近的文档是 {path}，但与问题不够相符。")
NEVER_MENTIONED = Translations(
    en="Nothing that was found mentions: {words}.", zh="找到的内容都没有提到：{words}。"
)
WHAT_NEXT = Translations(
    en="Name the alert, run or commit, or add a document about it with `agentguard kb add`.",
    zh="请写明告警、运行或提交的名称，或用 `agentguard kb add` 添加相关文档。",
)
NOTHING_TO_QUOTE = Translations(
    en="What was found holds nothing that answers the question.", zh="找到的内容中没有能回答这个问题的部分。"
)
