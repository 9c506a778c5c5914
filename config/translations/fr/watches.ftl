### Model-translated from the English.

watch_changed = La tâche { $id } ({ $subject }) a trouvé un changement :
watch_is_empty = La tâche { $id } ({ $subject }) ne trouve plus rien.
watch_fails = La vérification de la tâche { $id } ({ $subject }) échoue. Je continue d’essayer, et je préviendrai quand elle fonctionnera de nouveau.
watch_works_again = La tâche { $id } fonctionne de nouveau.
watch_is_offline = La tâche { $id } ({ $subject }) s’exécute désormais sans réseau, car { $file } a été modifié après un texte extérieur. Si elle a besoin du réseau, relisez-le, puis envoyez `/marks clear` avec son chemin.
ask_to_watch = Surveiller cette commande ? Elle s’exécutera dans le bac à sable à chaque vérification, sans nouvelle demande.
ask_to_watch_for = Surveiller cette commande pour { $room } ? Elle s’exécutera dans le bac à sable de ce salon à chaque vérification, sans nouvelle demande.
ask_to_set_job_in = Créer cette tâche dans { $chat } ? Tout le monde pourra l’y lire, et elle n’aura aucun fichier privé.
