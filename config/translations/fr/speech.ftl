### Model-translated from the English.

transcription_is_down = le service de transcription est surchargé ou en panne
transcription_is_broken = ma transcription ne fonctionne pas
try_later_or_type = Réessayez plus tard, ou écrivez-le.
owner_knows_so_type = J’ai prévenu mon propriétaire. Pour l’instant, merci de l’écrire.
how_to_set_up_hearing = Merci de l’écrire. Mon propriétaire peut configurer cela avec `pinchbot onboard --only speech`.
voice_is_down = Je n’ai pas pu dire cette réponse à voix haute : le service est surchargé ou en panne. Redemandez plus tard.
voice_is_broken = Je n’ai pas pu dire cette réponse à voix haute : ma voix ne fonctionne pas. J’ai prévenu mon propriétaire.

transcription_failed = Je n’ai pas pu transcrire un message vocal. { $explanation }
speaking_failed = Je n’ai pas pu dire une réponse à voix haute. { $explanation }
speech_cause = La cause : { $cause }. { $remedy }

speech_wait = Réessayez plus tard. Si cela dure, vérifiez le réseau et l’adresse.
speech_add_credit = Ajoutez du crédit à ce compte, ou relevez sa limite.
speech_replace_key = Donnez une nouvelle clé à `pinchbot onboard --only speech`.
speech_replace_model = Le dernier jour de ce modèle chez son fournisseur est le { $day }. Choisissez-en un autre avec `pinchbot onboard --only speech`.
speech_check_service = Vérifiez le modèle et l’adresse dans `{ $setting }`. `pinchbot doctor` les essaie.
speech_check_program = Vérifiez la commande et son délai dans `{ $setting }`. `pinchbot doctor` l’essaie.
