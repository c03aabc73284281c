// Playwright drives only its own patched Firefox, so Debian's is driven by Puppeteer, over WebDriver BiDi.
import puppeteer from 'puppeteer-core';
import { findProgram } from './chromium.js';

/** Puppeteer's own preferences already stop updates, Safe Browsing and most reports. */
const preferences = {
  'network.dns.disabled': true,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'network.trr.mode': 5,
  'app.normandy.enabled': false,
  'app.update.auto': false,
  'browser.region.network.url': '',
  'browser.topsites.contile.enabled': false,
  'datareporting.usage.uploadEnabled': false,
  'dom.push.connection.enabled': false,
  'extensions.systemAddon.update.enabled': false,
  'toolkit.telemetry.enabled': false,
  'toolkit.telemetry.server': '',
  'toolkit.telemetry.unified': false,
  'intl.accept_languages': 'en-US',
  'ui.prefersReducedMotion': 1,
  'webgl.force-enabled': true,
};

/** A Firefox that asks for reduced motion. Its WebGL needs a display, such as that of `xvfb-run`. */
export const launchFirefox = () =>
  puppeteer.launch({
    browser: 'firefox',
    executablePath: findProgram('firefox-esr', 'firefox'),
    extraPrefsFirefox: preferences,
    timeout: 0,
  });
