### Model-translated from the English.

ask_to_make_picture = ¿Envío esto a { $models } para crear una imagen? He recibido textos o imágenes de fuera, así que comprueba que no contenga nada privado.
a_picture = una imagen
privacy_of_pictures = Para crear o editar una imagen envío su descripción y las fotos necesarias a: { $providers }.
replace_picture_model = El último día de este modelo en su proveedor es el { $day }. Elige otro en `agents.defaults.imageGenerationModel`.
