### Model-translated from the English.

outage_at = À sa dernière requête, le { $time } : { $what }
outage_in_short = Mon modèle est en panne pour le moment.
outage_without_detail = { $model } { $diagnosis }.

model_is_down = est en panne ou injoignable
model_is_rate_limited = a dépassé sa limite de requêtes
