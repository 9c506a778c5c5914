outage_at = At its last request, on { $time }: { $what }
outage_in_short = My model is failing at the moment.
outage_without_detail = { $model } { $diagnosis }.

model_is_down = is down or out of reach
model_is_rate_limited = is over its rate limit
