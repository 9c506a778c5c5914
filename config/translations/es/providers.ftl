### Model-translated from the English.

stopped_by_provider = *(El proveedor de mi modelo detuvo esta respuesta antes de que terminara.)*

model_not_on_offer = no está disponible, o ya no lo está. Indica otro en `agents.defaults.model`, o ejecuta `pinchbot onboard --only model`
model_wrong_region = no se ofrece en este país; `pinchbot onboard --only model` configura otro proveedor
model_untrusted = tiene un certificado en el que no confío. Si viene de tu propia autoridad, indica su archivo en `SSL_CERT_FILE` y reiníciame
