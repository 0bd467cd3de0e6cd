/** A fake of the WhatsApp Cloud API. The entry point is {@link FakeWhatsApp}. */
@NullMarked
package dev.laneway.fakes.whatsapp;

import org.jspecify.annotations.NullMarked;
