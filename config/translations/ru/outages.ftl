### Model-translated from the English.

outage_at = При последнем запросе, { $time }: { $what }
outage_in_short = Моя модель сейчас не работает.
outage_without_detail = Модель { $model } { $diagnosis }.

model_is_down = не работает или недоступна
model_is_rate_limited = превысила лимит запросов
