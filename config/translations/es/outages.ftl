### Model-translated from the English.

outage_at = En su última petición, el { $time }: { $what }
outage_in_short = Mi modelo está fallando en este momento.
outage_without_detail = { $model } { $diagnosis }.

model_is_down = está caído o fuera de alcance
model_is_rate_limited = ha superado su límite de peticiones
