### Model-translated from the English.

read_in_part = Je n’ai lu qu’une partie de { $name } : { $why }.
read_that_in_part = Je n’en ai lu qu’une partie : { $why }.

left_out_rest_of_text = le fichier est trop long, il manque donc la fin
left_out_sheets = ces feuilles sont tronquées : { $names }
left_out_unreadable_pages = je n’ai pas pu déchiffrer ces pages : { $pages }
left_out_scanned_pages = je ne peux regarder que quelques pages scannées à la fois, et je n’ai pas vu celles-ci : { $pages }
left_out_lower_part = l’image est trop haute, je n’en ai donc pas vu le bas

remedy_other_format = Envoyez une image en JPEG ou PNG, et un document en PDF, DOCX, XLSX ou texte brut.
remedy_smaller_file = Envoyez la partie utile dans un fichier plus petit.
remedy_fewer_pixels = Envoyez une copie plus petite, ou une capture d’écran.
remedy_no_password = Envoyez une copie sans mot de passe.
remedy_screenshots = Envoyez des captures d’écran des pages utiles.
remedy_send_again = Essayez de l’envoyer à nouveau.

zone_not_understood = Je ne comprends pas le fuseau horaire « { $written } » dans USER.md, donc les heures et les rappels suivent { $used }. Écrivez-y un nom comme `Europe/Berlin`, ou donnez-moi votre ville et demandez-moi de le corriger.
