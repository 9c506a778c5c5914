### Model-translated from the English.

transcription_is_down = el servicio de transcripción está saturado o caído
transcription_is_broken = mi transcripción no funciona
try_later_or_type = Inténtalo más tarde, o escríbelo.
owner_knows_so_type = Ya avisé a mi propietario. Por ahora, escríbelo, por favor.
how_to_set_up_hearing = Escríbelo, por favor. Mi propietario puede configurarlo con `pinchbot onboard --only speech`.
voice_is_down = No pude decir esta respuesta en voz alta: el servicio está saturado o caído. Pídelo de nuevo más tarde.
voice_is_broken = No pude decir esta respuesta en voz alta: mi voz no funciona. Ya avisé a mi propietario.

transcription_failed = No pude transcribir una nota de voz. { $explanation }
speaking_failed = No pude decir una respuesta en voz alta. { $explanation }
speech_cause = La causa: { $cause }. { $remedy }

speech_wait = Inténtalo más tarde. Si continúa, revisa la red y la dirección.
speech_add_credit = Añade saldo a esa cuenta, o sube su límite.
speech_replace_key = Introduce una clave nueva con `pinchbot onboard --only speech`.
speech_replace_model = El último día de este modelo en su proveedor es el { $day }. Elige otro con `pinchbot onboard --only speech`.
speech_check_service = Revisa el modelo y la dirección en `{ $setting }`. `pinchbot doctor` los prueba.
speech_check_program = Revisa el comando y su límite de tiempo en `{ $setting }`. `pinchbot doctor` lo prueba.
