### Model-translated from the English.

stopped_by_provider = *(Провайдер моей модели прервал этот ответ, не дав его закончить.)*

model_not_on_offer = отсутствует у провайдера или больше не предлагается. Укажите другую модель в `agents.defaults.model` или выполните `pinchbot onboard --only model`
model_wrong_region = не предлагается в этой стране; другого провайдера можно настроить командой `pinchbot onboard --only model`
model_untrusted = предъявляет сертификат, которому я не доверяю. Если его выдал ваш собственный центр сертификации, укажите файл этого центра в `SSL_CERT_FILE` и перезапустите меня
