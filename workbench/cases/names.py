"""What people usually call their columns, folded, the likeliest first."""

EXPECTED_NAMES = (
    *("expected", "expectedoutput", "expectedanswer", "expectedresult", "expectedlabel", "expectedresponse"),
    *("gold", "goldlabel", "goldanswer", "groundtruth", "truth", "ideal", "correct", "correctanswer", "reference"),
    *("referenceanswer", "answer", "label", "target", "output", "solution", "intent", "category", "class"),
    *("答案", "标准答案", "正确答案", "参考答案", "期望", "预期", "期望输出", "预期输出", "预期结果", "标签", "类别"),
)
INPUT_NAMES = (
    *("input", "text", "question", "query", "prompt", "message", "utterance", "sentence"),
    *("问题", "输入", "文本"),
)
USUAL_NAMES = frozenset((*EXPECTED_NAMES, *INPUT_NAMES))
