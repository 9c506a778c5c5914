### Model-translated from the English.

ask_to_make_picture = Das an { $models } senden, um ein Bild zu erstellen? Ich habe fremde Texte oder Bilder aufgenommen, prüfe also, dass es nichts Privates enthält.
a_picture = ein Bild
privacy_of_pictures = Um ein Bild zu erstellen oder zu bearbeiten, sende ich die Beschreibung und die Fotos dafür an: { $providers }.
replace_picture_model = Der Anbieter stellt dieses Modell am { $day } ein. Wähle unter `agents.defaults.imageGenerationModel` ein anderes.
