### Model-translated from the English.

outage_at = 最近一次请求（{ $time }）：{ $what }
outage_in_short = 我的模型目前出了故障。
outage_without_detail = { $model } { $diagnosis }。

model_is_down = 已宕机或无法连接
model_is_rate_limited = 已超出速率限制
