### Model-translated from the English.

outage_at = 最後のリクエスト（{ $time }）：{ $what }
outage_in_short = 現在、モデルに障害が起きています。
outage_without_detail = { $model } { $diagnosis }。

model_is_down = は停止しているか、接続できません
model_is_rate_limited = はレート制限を超えています
