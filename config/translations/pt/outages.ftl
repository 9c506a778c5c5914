### Model-translated from the English.

outage_at = No último pedido, em { $time }: { $what }
outage_in_short = O meu modelo está falhando no momento.
outage_without_detail = { $model } { $diagnosis }.

model_is_down = está fora do ar ou inacessível
model_is_rate_limited = ultrapassou o limite de pedidos
