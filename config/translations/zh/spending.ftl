### Model-translated from the English.

usage_by_person = 今天，按人
raise_button = 提高今天的额度
budget_raised = 已提高：今天增加了一天的额度。明天恢复平常的额度。
budget_not_raised = 没有任何改变：这个按钮已经用过，或者已经过了当天。
