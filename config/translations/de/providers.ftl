### Model-translated from the English.

stopped_by_provider = *(Der Anbieter meines Modells hat diese Antwort vor ihrem Ende abgebrochen.)*

model_not_on_offer = wird nicht oder nicht mehr angeboten. Trage ein anderes in `agents.defaults.model` ein, oder führe `pinchbot onboard --only model` aus
model_wrong_region = wird in diesem Land nicht angeboten; `pinchbot onboard --only model` richtet einen anderen Anbieter ein
model_untrusted = hat ein Zertifikat, dem ich nicht vertraue. Stammt es von deiner eigenen Zertifizierungsstelle, trage deren Datei in `SSL_CERT_FILE` ein und starte mich neu
