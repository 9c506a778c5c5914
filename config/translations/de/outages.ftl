### Model-translated from the English.

outage_at = Bei der letzten Anfrage, am { $time }: { $what }
outage_in_short = Mein Modell fällt gerade aus.
outage_without_detail = { $model } { $diagnosis }.

model_is_down = ist ausgefallen oder nicht erreichbar
model_is_rate_limited = hat sein Anfragelimit überschritten
