"""Pinyin, characters, their readings and tone sandhi."""
