### Model-translated from the English.

claimed = Vous êtes maintenant mon propriétaire. Pour m’utiliser dans un groupe, ajoutez-moi et envoyez-y /allow.
pairing_code = Je ne parle qu’aux personnes que mon propriétaire a autorisées. Votre code d’association est `{ $code }`, valable une heure, et votre identifiant est `{ $person }`.
claim_hint = {" "}Si ce bot est le vôtre, envoyez le code de propriété qu’il a affiché au démarrage.
paired = Vous avez accès. Que voulez-vous me dire ?
grant_usage = Dans un groupe, /allow autorise tous ses membres et `/allow server` tout le serveur. `/allow ID` autorise une personne ou une discussion par son identifiant. /deny s’utilise de même, ou en réponse à quelqu’un.
room_allowed = Tout le monde ici peut maintenant me parler.
room_denied = Plus personne ici ne peut me parler.
server_allowed = Tout le monde sur ce serveur peut maintenant me parler.
server_denied = Plus personne sur ce serveur ne peut me parler.
id_allowed = { $who } a maintenant accès.
id_allowed_in_groups = { $who } a maintenant accès. Les discussions privées suivent toujours le dmPolicy de la configuration.
id_denied = { $who } n’a plus accès. `/allow { $id }` annule cela.
off_in_config = La configuration m’exclut d’ici avec `{ $setting }`.
owner_stays = C’est votre propre identifiant, et un propriétaire a toujours accès.
only_in_private = Envoyez-moi cela dans notre discussion privée.

yes_button = Autoriser
no_button = Refuser
no_such_code = Ce code est inconnu ou a expiré.
too_many_requests = Beaucoup de personnes ou de groupes attendent un accès, je ne vous en soumets donc plus d’autres. /approve en donne la liste.
ask_about_person = { $who } veut me parler. Faut-il l’autoriser ?
ask_about_room = Je garde le silence dans { $room }. Tout le monde peut-il m’y utiliser ?
ask_about_edit = Les groupes peuvent lire ce fichier. Appliquer { $change } ?
ask_about_tasks = J’agis de moi-même d’après ce fichier, et je viens de lire du texte d’inconnus. Appliquer { $change } ?
lapsed = La demande ({ $what }) est caduque, car j’ai modifié mes fichiers après l’avoir faite. Rien n’a été exécuté.
answered_before = C’était déjà réglé, donc rien n’a changé. { $outcome }
how_to_reverse = `/allow { $id }` et `/deny { $id }` fonctionnent toujours.
ask_about_relay = D’autres en auront connaissance. Envoyer { $what } ?
message_for = le message pour { $chat }
how_to_answer = `/approve { $code }` ou `/approve { $code } deny`
change_to = la modification de { $file }
allowed = Autorisé : { $what }.
denied = Refusé : { $what }.
could_not = Je n’ai pas pu effectuer { $what } : { $why }.
nothing_to_approve = Rien n’attend votre accord.
how_to_approve = Répondez par `/approve CODE` ou `/approve CODE deny` :
