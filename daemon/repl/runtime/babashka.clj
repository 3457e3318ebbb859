(ns calva-bd.babashka
  "Babashka's server takes no eval function or printer but its own, so an agent's form is passed through `evaluate`."
  (:require [calva-bd.print :as print]))

;; The stdin of the newest calls, as [id reader].
(defonce ^:private inputs (atom ()))

(defn- input
  "The call's own *in*: its stdin, then end-of-file. The server's would wait for its terminal."
  [{:keys [id text]}]
  (or (some (fn [[known-id reader]] (when (= id known-id) reader)) @inputs)
      (let [reader (clojure.lang.LineNumberingPushbackReader. (java.io.StringReader. (or text "")))]
        (when id (swap! inputs #(doall (take 16 (cons [id reader] %)))))
        reader)))

(defonce ^:private results (atom {}))

(defn evaluate
  "Gives the form's value, and keeps our text for it. Printing that also runs its lazy code before the server does so,
  with the print limits bound."
  [{:keys [id limits], stdin :input} form]
  (binding [*in* (input stdin)]
    (let [value (eval form)]
      (swap! results assoc id (print/limited value (assoc limits :note? true)))
      value)))

(defn take-result [id]
  (get (first (swap-vals! results dissoc id)) id))

(defn load-text
  "The last form's value, printed."
  [{:keys [text ns file limits]}]
  (binding [*ns* (the-ns (symbol ns)), *file* file]
    (print/limited (load-string text) (assoc limits :note? true))))
