### Model-translated from the English.

could_not_read = Je n’ai pas pu lire { $what } : { $why }.
could_not_attach = Je n’ai pas pu joindre { $what } : { $why }.
cannot_see = Mon modèle ne voit pas les images, ou a refusé celle-ci.
canvas_full = Le canevas a déjà ses { $pages } pages, je ne peux donc plus dessiner. Supprimez-en sur la page Canvas de la console.
not_delivered = Je n’ai pas pu envoyer { $what } : { $why }.

could_not_read_that = Je n’ai pas pu lire cela : { $why }.

unread_too_large = le fichier dépasse la limite de { $megabytes } Mo
unread_not_downloaded = le téléchargement a échoué
unread_unknown_kind = je ne sais pas lire ce type de fichier
unread_video = je ne peux pas regarder de vidéos
unread_no_transcriber = rien n’est configuré pour que je comprenne la parole
unread_not_transcribed = je n’ai distingué aucun mot
unread_damaged = le fichier est endommagé
unread_too_many_pixels = l’image a trop de pixels
unread_too_large_unpacked = le fichier est trop gros une fois décompressé
unread_locked = le fichier est protégé par un mot de passe
unread_no_text = le fichier ne contient pas de texte, c’est peut-être un scan
unread_unextractable = son texte n’a pas pu être extrait
unread_too_slow = la lecture a pris trop de temps
unread_unavailable = le fichier n’a pas pu être ouvert
