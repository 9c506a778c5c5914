### Model-translated from the English.

ask_to_make_picture = Envio isto a { $models } para criar uma imagem? Recebi textos ou imagens de fora, então confira se não contém nada privado.
a_picture = uma imagem
privacy_of_pictures = Para criar ou editar uma imagem, envio a descrição e as fotos necessárias a: { $providers }.
replace_picture_model = O último dia deste modelo no provedor é { $day }. Escolha outro em `agents.defaults.imageGenerationModel`.
