### Model-translated from the English.

purpose_start = Dire bonjour
purpose_help = Lister les commandes
purpose_new = Commencer une nouvelle conversation
purpose_stop = Arrêter la réponse en cours
purpose_catch_up = Résumer ce que vous avez manqué
purpose_status = Afficher le modèle, le contexte et les problèmes
purpose_context = Montrer à quoi sert la fenêtre du modèle
purpose_compact = Résumer la conversation pour faire de la place
purpose_model = Choisir le modèle
purpose_models = Lister les modèles
purpose_think = Régler l’effort de réflexion du modèle
purpose_reasoning = Afficher le raisonnement du modèle
purpose_verbose = Afficher les appels d’outils
purpose_usage = Afficher la consommation, ou l’ajouter à chaque réponse
purpose_queue = Régler l’effet d’un message sur une réponse en cours
purpose_activation = Répondre seulement si on me parle, intervenir parfois, ou toujours
purpose_rules = Afficher ou définir les règles que je suis ici
purpose_welcome = Accueillir les nouveaux membres
purpose_skill = Utiliser une compétence
purpose_subagents = Lister, arrêter ou guider les sous-agents
purpose_why = Dire ce que sont devenus les derniers messages
purpose_whoami = Afficher votre identifiant et celui de cette discussion
purpose_privacy = Dire ce qui est conservé de cette discussion, et qui le reçoit
purpose_forget = Effacer l’historique et la mémoire de cette discussion
purpose_allow = Autoriser cette discussion, son serveur ou une personne
purpose_deny = Bloquer cette discussion, son serveur ou une personne
purpose_elevated = Laisser la prochaine commande sortir du bac à sable, si vous l’approuvez
purpose_marks = Lister ou valider ce qui a été écrit après un texte extérieur
purpose_approve = Traiter ou lister les demandes qui vous attendent

menu_choice = Lequel
menu_text = Ce qui suit la commande
menu_ask = Poser une question devant cette discussion
menu_question = Ce que vous voulez savoir
menu_ask_about = Demander à ce sujet
