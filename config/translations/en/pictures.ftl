ask_to_make_picture = Send this to { $models } to make a picture? I have taken in text or pictures from outside, so check that it holds nothing private.
a_picture = a picture
privacy_of_pictures = To make or edit a picture I send its description and the photos for it to: { $providers }.
replace_picture_model = Its provider's last day for this model is { $day }. Choose another as `agents.defaults.imageGenerationModel`.
