### Model-translated from the English.

stopped_by_provider = *(O provedor do meu modelo interrompeu esta resposta antes do fim.)*

model_not_on_offer = não está disponível, ou deixou de estar. Indique outro em `agents.defaults.model`, ou execute `pinchbot onboard --only model`
model_wrong_region = não é oferecido neste país; `pinchbot onboard --only model` configura outro provedor
model_untrusted = tem um certificado em que não confio. Se ele vem da sua própria autoridade, indique o arquivo dela em `SSL_CERT_FILE` e me reinicie
