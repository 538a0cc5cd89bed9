"""Every file that vidseg reads or writes."""
