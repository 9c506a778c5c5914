### Model-translated from the English.

ask_to_make_picture = Envoyer ceci à { $models } pour créer une image ? J’ai reçu du texte ou des images de l’extérieur, vérifiez donc qu’il n’y a rien de privé.
a_picture = une image
privacy_of_pictures = Pour créer ou retoucher une image, j’envoie sa description et les photos nécessaires à : { $providers }.
replace_picture_model = Son fournisseur arrête ce modèle le { $day }. Choisissez-en un autre dans `agents.defaults.imageGenerationModel`.
