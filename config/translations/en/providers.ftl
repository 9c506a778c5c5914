stopped_by_provider = *(My model's provider stopped this answer before its end.)*

# Each of these follows the name of the model, in `it_said`.
model_not_on_offer = is not on offer, perhaps no longer. Name another in `agents.defaults.model`, or run `pinchbot onboard --only model`
model_wrong_region = is not offered in this country; `pinchbot onboard --only model` sets up another provider
model_untrusted = has a certificate that I do not trust. If it comes from your own authority, name that authority's file in `SSL_CERT_FILE` and restart me
