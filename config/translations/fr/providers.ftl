### Model-translated from the English.

stopped_by_provider = *(Le fournisseur de mon modèle a interrompu cette réponse avant la fin.)*

model_not_on_offer = n’est pas ou plus proposé. Indiquez-en un autre dans `agents.defaults.model`, ou lancez `pinchbot onboard --only model`
model_wrong_region = n’est pas proposé dans ce pays ; `pinchbot onboard --only model` configure un autre fournisseur
model_untrusted = a un certificat auquel je ne fais pas confiance. S’il vient de votre propre autorité, indiquez son fichier dans `SSL_CERT_FILE` et redémarrez-moi
