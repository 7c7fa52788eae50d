"""Does a bat species classifier use the rhythm of echolocation calls?"""
