import { expect, it } from 'vitest';
import { namespaceOf } from '../../daemon/clojure/namespace';

it.each([
  '(ns a (:require shop.cart))',
  '(ns a (:require [shop.cart :as c]))',
  '(ns a (:require [shop [stock] [cart :as c]]))',
  '(ns a (:use (shop stock cart)))',
  '(ns a (:require #?(:clj [shop.cart])))',
])('%s requires shop.cart', (text) => expect(namespaceOf(text)?.mentions).toContain('shop.cart'));

it('takes no name from a string or a comment', () => {
  expect(namespaceOf('(ns a "shop.cart" ; shop.cart\n)')?.mentions).not.toContain('shop.cart');
});
